"""The trial of ndium on a real GPU: a supervisor, the workers that it starts, and the cases that they compute."""
