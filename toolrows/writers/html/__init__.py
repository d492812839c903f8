"""HTML: fragments for a host page, and a whole page. The markup itself is in templates/."""
