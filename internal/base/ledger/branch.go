package ledger

// NotTaken is the reason for a branch of a chart that no release takes, and that no other values were found for.
const NotTaken Reason = "branch"
