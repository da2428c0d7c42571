version: "2"

run:
  timeout: 15m
  build-tags: [clients, browser, cluster]

issues:
  max-same-issues: 0

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
  settings:
    lll:
      line-length: 120
      tab-width: 4
    staticcheck:
      # A stage names the consumer that it embeds, to show where its rows go (QF1008).
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    # Imports point down the table in docs/architecture.md. Tests may reach up, to
    # drive their package with SQL.
    depguard:
      rules:
        wire:
          list-mode: lax
          files: ["${config-path}/wire/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/wire
            - github.com/tutti-sql/tutti/session
            - github.com/tutti-sql/tutti/cluster
            - github.com/tutti-sql/tutti/exec
            - github.com/tutti-sql/tutti/optimizer
            - github.com/tutti-sql/tutti/physical
            - github.com/tutti-sql/tutti/sql/
            - github.com/tutti-sql/tutti/connector
            - github.com/tutti-sql/tutti/storage
            - github.com/tutti-sql/tutti/catalog
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
            - github.com/tutti-sql/tutti/configs
        monitor:
          list-mode: lax
          files: ["${config-path}/monitor/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/monitor
            - github.com/tutti-sql/tutti/session
            - github.com/tutti-sql/tutti/cluster
            - github.com/tutti-sql/tutti/exec
            - github.com/tutti-sql/tutti/optimizer
            - github.com/tutti-sql/tutti/physical
            - github.com/tutti-sql/tutti/sql/
            - github.com/tutti-sql/tutti/connector
            - github.com/tutti-sql/tutti/storage
            - github.com/tutti-sql/tutti/catalog
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
            - github.com/tutti-sql/tutti/configs
        session:
          list-mode: lax
          files: ["${config-path}/session/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/session
            - github.com/tutti-sql/tutti/migrate
            - github.com/tutti-sql/tutti/cluster
            - github.com/tutti-sql/tutti/exec
            - github.com/tutti-sql/tutti/optimizer
            - github.com/tutti-sql/tutti/physical
            - github.com/tutti-sql/tutti/sql/
            - github.com/tutti-sql/tutti/connector
            - github.com/tutti-sql/tutti/storage
            - github.com/tutti-sql/tutti/catalog
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
            - github.com/tutti-sql/tutti/configs
        migrate:
          list-mode: lax
          files: ["${config-path}/migrate/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/sql/
            - github.com/tutti-sql/tutti/storage
            - github.com/tutti-sql/tutti/catalog
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
        cluster:
          list-mode: lax
          files: ["${config-path}/cluster/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/cluster
            - github.com/tutti-sql/tutti/exec
            - github.com/tutti-sql/tutti/optimizer
            - github.com/tutti-sql/tutti/physical
            - github.com/tutti-sql/tutti/sql/
            - github.com/tutti-sql/tutti/connector
            - github.com/tutti-sql/tutti/storage
            - github.com/tutti-sql/tutti/catalog
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
            - github.com/tutti-sql/tutti/configs
        exec:
          list-mode: lax
          files: ["${config-path}/exec/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/exec
            - github.com/tutti-sql/tutti/optimizer
            - github.com/tutti-sql/tutti/physical
            - github.com/tutti-sql/tutti/sql/
            - github.com/tutti-sql/tutti/connector
            - github.com/tutti-sql/tutti/storage
            - github.com/tutti-sql/tutti/catalog
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
            - github.com/tutti-sql/tutti/configs
        optimizer:
          list-mode: lax
          files: ["${config-path}/optimizer/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/optimizer
            - github.com/tutti-sql/tutti/physical
            - github.com/tutti-sql/tutti/sql/
            - github.com/tutti-sql/tutti/connector
            - github.com/tutti-sql/tutti/storage
            - github.com/tutti-sql/tutti/catalog
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
            - github.com/tutti-sql/tutti/configs
        physical:
          list-mode: lax
          files: ["${config-path}/physical/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/physical
            - github.com/tutti-sql/tutti/sql/
            - github.com/tutti-sql/tutti/connector
            - github.com/tutti-sql/tutti/storage
            - github.com/tutti-sql/tutti/catalog
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
            - github.com/tutti-sql/tutti/configs
        sql:
          list-mode: lax
          files: ["${config-path}/sql/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/sql/
            - github.com/tutti-sql/tutti/connector
            - github.com/tutti-sql/tutti/storage
            - github.com/tutti-sql/tutti/catalog
            - github.com/tutti-sql/tutti/types
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
            - github.com/tutti-sql/tutti/configs
        connector:
          list-mode: lax
          files: ["${config-path}/connector/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/connector
            - github.com/tutti-sql/tutti/storage
            - github.com/tutti-sql/tutti/catalog
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
            - github.com/tutti-sql/tutti/configs
        storage:
          list-mode: lax
          files: ["${config-path}/storage/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/storage
            - github.com/tutti-sql/tutti/catalog
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
            - github.com/tutti-sql/tutti/configs
        catalog:
          list-mode: lax
          files: ["${config-path}/catalog/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/catalog
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
            - github.com/tutti-sql/tutti/configs
        types:
          list-mode: lax
          files: ["${config-path}/types/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/types
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
        function:
          list-mode: lax
          files: ["${config-path}/function/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/types
            - github.com/tutti-sql/tutti/function
            - github.com/tutti-sql/tutti/column
            - github.com/tutti-sql/tutti/configs
        column:
          list-mode: lax
          files: ["${config-path}/column/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/column
            - github.com/tutti-sql/tutti/configs
        configs:
          list-mode: lax
          files: ["${config-path}/configs/**", "!$test"]
          deny: [{pkg: github.com/tutti-sql/tutti/, desc: imports point down}]
          allow:
            - github.com/tutti-sql/tutti/configs
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Each line of these scripts is one step, so it cannot be wrapped.
      - {path: connector/postgres/compare_test.go, linters: [lll]}

formatters:
  enable:
    - gofmt
