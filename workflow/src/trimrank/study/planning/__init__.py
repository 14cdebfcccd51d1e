"""From a config to typed experiments. Every start runs it, so it imports nothing heavy."""
