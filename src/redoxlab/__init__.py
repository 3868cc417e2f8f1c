"""From a table of electrochemical experiments to models, explanations and best conditions."""
