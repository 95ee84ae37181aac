"""Manifests: the record of the content behind each result, which decides what reruns."""
