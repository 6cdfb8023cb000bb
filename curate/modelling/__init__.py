"""What several areas share: folds, metrics, the content-blind model, and finding a checkpoint."""
