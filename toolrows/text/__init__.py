"""Small rules about text that several layers share."""
