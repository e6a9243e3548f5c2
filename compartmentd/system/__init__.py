"""All that knows the operating system. Nothing outside this package asks which one it runs on."""
