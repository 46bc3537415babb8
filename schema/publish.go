package schema

// Codes of the errors that publishing finds in a repository on the Hub.
const (
	RepositoryPublic   Code = "repository_public"
	HistoryUnchecked   Code = "history_unchecked"
	VisibilityMismatch Code = "visibility_mismatch"
)

// RepoIDMismatch is the code of publishing's warning that the card loads another repository.
const RepoIDMismatch Code = "repo_id_mismatch"
