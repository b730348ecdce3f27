"""The table on the web. It draws what mail would show, and submits what mail could."""
