"""Reading the poses that another engine wrote, to be held against a scene."""
