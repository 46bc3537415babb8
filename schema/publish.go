package schema

// Codes of the errors that publishing finds in a repository on the Hub.
const (
	RepositoryPublic   Code = "repository_public"
	HistoryUnchecked   Code = "history_unchecked"
	VisibilityMismatch Code = "visibility_mismatch"
)
