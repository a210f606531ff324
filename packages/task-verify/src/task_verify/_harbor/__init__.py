"""What runs in Harbor's process. Nothing else imports Harbor."""
