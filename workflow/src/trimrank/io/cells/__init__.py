"""What a table's cells hold: names, numbers, dates, places and orders."""
