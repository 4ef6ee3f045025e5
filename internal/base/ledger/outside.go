package ledger

// Outside is a file that a link or a path leads to, and that lies outside the repository.
const Outside Reason = "outside"
