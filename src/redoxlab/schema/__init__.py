"""Works out what each column means, and which rows form a run. No later layer guesses either."""
