"""One module for each check of the review. To add one, write a function here and a row in `pipeline.CHECKS`."""
