"""Where the titles for Google Titles Match come from. See `fetcher.Fetcher`."""
