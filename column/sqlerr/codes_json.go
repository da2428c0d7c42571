package sqlerr

// The codes of the SQL/JSON path language.
const (
	InvalidJSONSubscript      Code = "22033"
	NonNumericJSONItem        Code = "22036"
	SingletonJSONItemRequired Code = "22038"
	JSONArrayNotFound         Code = "22039"
	JSONMemberNotFound        Code = "2203A"
	JSONNumberNotFound        Code = "2203B"
	JSONObjectNotFound        Code = "2203C"
)
