"""The Hemolux server: a Django project with one app for each subject."""
