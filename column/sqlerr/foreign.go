package sqlerr

// The codes of foreign servers.
const (
	UnableToConnect      Code = "08001"
	ResolutionUnknown    Code = "08007"
	PasswordRequired     Code = "2F003"
	InvalidOptionName    Code = "HV00D"
	RemoteSchemaNotFound Code = "HV00Q"
)
