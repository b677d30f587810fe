"""What users and commands call. Public are only the names that `kernelwire` itself exports."""
