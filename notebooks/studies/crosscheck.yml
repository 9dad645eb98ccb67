# The first 30 draws of 48 of the paper's conditions, on plain scikit-learn and openTSNE.
scenarios: [gaussian, student_t, swiss_roll, spheres]
n: [100, 200, 500]
noise_var: [0.25, 2.0]
p: [20, 400]
replicates: 30
methods: [pca, isomap, tsne, sklearn_tsne]
engine: reference
out: runs/crosscheck
