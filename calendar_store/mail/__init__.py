"""Mail to the guests and the organizer of a meeting: iTIP (RFC 5546) over iMIP (RFC 6047)."""
