"""What users call. Each name is exported from `kernelwire` itself."""
