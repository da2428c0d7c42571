package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti-sql/tutti/cmd/tutti/internal/console"
)

// choiceFlag is a flag whose value is one of a list.
type choiceFlag[T ~string] struct {
	chosen  *T
	choices []string
}

// addChoice adds a flag that the shell can complete. The first choice is the default.
func addChoice[T ~string](cmd *cobra.Command, chosen *T, name, usage string, choices ...T) {
	flag := choiceFlag[T]{chosen: chosen}
	for _, choice := range choices {
		flag.choices = append(flag.choices, string(choice))
	}
	*chosen = choices[0]
	cmd.Flags().Var(flag, name, usage+": "+strings.Join(flag.choices, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name,
		cobra.FixedCompletions(flag.choices, cobra.ShellCompDirectiveNoFileComp)))
}

func (f choiceFlag[T]) String() string { return string(*f.chosen) }
func (choiceFlag[T]) Type() string     { return "string" }

func (f choiceFlag[T]) Set(value string) error {
	if !slices.Contains(f.choices, value) {
		return fmt.Errorf("choose one of %s", strings.Join(f.choices, ", "))
	}
	*f.chosen = T(value)
	return nil
}

// variablesFlag gathers NAME=VALUE pairs. Unlike pflag's maps, it leaves commas and quotes in a value alone.
type variablesFlag console.Variables

func (variablesFlag) String() string { return "" }
func (variablesFlag) Type() string   { return "NAME=VALUE" }

func (f variablesFlag) Set(pair string) error {
	name, value, found := strings.Cut(pair, "=")
	if !found || !console.IsVariableName(name) {
		return errors.New("write NAME=VALUE, with a name of letters, digits and underscores")
	}
	f[name] = value
	return nil
}
