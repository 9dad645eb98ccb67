# Every variant of sensitivity-data.yml under every setting of sensitivity-methods.yml.
# The draws are the first 30 of sensitivity-data.yml, which holds the default settings' scores.
scenarios:
  - gaussian(separation=3)
  - gaussian(separation=5)
  - gaussian(separation=20)
  - gaussian(separation=50)
  - gaussian(spread=0.25)
  - gaussian(spread=3)
  - gaussian(noise_is_sd=True)
  - student_t(separation=3)
  - student_t(separation=50)
  - student_t(df=3)
  - student_t(df=10)
  - student_t(noise_is_sd=True)
  - swiss_roll(bands=equal_counts)
  - swiss_roll(bands=kmeans)
  - swiss_roll(t_min=4.712, t_max=14.137, height=21)  # the classic roll, 1.5 pi to 4.5 pi
  - swiss_roll(noise_is_sd=True)
  - spheres(radii=[1, 2, 3])
  - spheres(radii=[10, 50, 100])
  - spheres(radii=[1, 10, 100])
  - spheres(noise_is_sd=True)
n: [100, 300, 500]
noise_var: [0.25, 1.0, 2.0]
p: [20, 100, 400]
replicates: 30
methods:
  - isomap(n_neighbors=5)
  - isomap(n_neighbors=20)
  - isomap(n_neighbors=50)
  - isomap(disconnected=largest)
  - tsne(perplexity=5)
  - tsne(perplexity=50)
  - tsne(init=random)
out: runs/sensitivity-pairs
