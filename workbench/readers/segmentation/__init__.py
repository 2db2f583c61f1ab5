"""Folders of label images, to runs of semantic segmentation."""
