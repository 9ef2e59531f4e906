"""Word and PowerPoint 97-2003. The anydoc library reads them, and what it leaves out is taken from the records."""
