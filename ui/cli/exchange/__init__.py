"""The commands that exchange items with files and servers."""
