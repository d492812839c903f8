"""The table of programs, with a file for each thing that is known of them.

`plain` says which only look at files, `writers` what the others do to files (with `formatters`, `git` and
`overwriters`), `wrappers` which run another, `checks` which test, lint or build (with their `families`,
`closing_lines`, `scopes`, `banners` and `misuse`), `greps` which lines a filter keeps, `effects` which commit, push,
install or publish, and `cmdlets` which of these PowerShell's commands stand for. No module outside this package lists
programs.
"""
