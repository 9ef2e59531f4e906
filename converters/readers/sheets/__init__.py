"""What the spreadsheet readers share: number formats, addresses, and the layout of a grid as tables."""
