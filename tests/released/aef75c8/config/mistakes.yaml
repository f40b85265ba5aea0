httpPort: many
application: {noSuchKey: 1}
