"""Finding and measuring the objects in a picture, as in scikit-image."""
