"""What is known about each isoform besides its expression: tables, proteins and domains."""

# Increment this when the same profiles and proteins would give other hits. The search can take
# hours, so only this number, and no other change to the code, repeats it.
DOMAIN_SEARCH_REVISION = 1
