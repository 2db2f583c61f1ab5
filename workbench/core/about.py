"""The product's name and version."""

NAME = "Evaluation Workbench"
SHORT_NAME = "evaluation-workbench"  # for folders
VERSION = "0.2.0"
