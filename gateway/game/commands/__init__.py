"""The words that people mail to the gateway."""
