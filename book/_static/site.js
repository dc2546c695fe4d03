// Search fetches each page for an excerpt, which a browser forbids when the book is opened from disk.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;
