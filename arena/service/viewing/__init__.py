"""What is told of a match or a bot to those who may see its league. It only reads."""
