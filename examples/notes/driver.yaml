name: notes
version: 1.0.0
description: Serves a list of notes from a volume. Version 1 keeps them as lines, and version 2 as CSV.
appVersions: ['1', '2']
keepBackups: 30d
