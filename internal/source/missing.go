package source

// MissingLogs is the member of metadata_json that names the parts of another agent's log that were
// absent at export. The records alone do not show the gap, and validate needs it to hold the run back.
const MissingLogs = "missing_logs"
