"""The distances between images, from raw pixels to a learned encoder."""
