"""Which associations are direct: CMI2NI and PCA-CMI."""
