"""Commands about who may do what: logins, owners, tokens and class lists."""
