"""The agents' hooks. They run on every prompt, so nothing here imports more than it must."""
