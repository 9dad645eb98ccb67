# UMAP, hybrids and two baselines on the sub-grid, with local and global measures.
scenarios: [gaussian, student_t, swiss_roll, spheres]
n: [100, 300, 500]
noise_var: [0.25, 1.0, 2.0]
p: [20, 100, 400]
replicates: 20
methods: [pca, isomap, tsne, umap, pca+isomap, pca+tsne, pca+umap, unreduced, latent]
metrics: [silhouette, trustworthiness, neighbor_recall, triplet_accuracy]
out: runs/hybrids
