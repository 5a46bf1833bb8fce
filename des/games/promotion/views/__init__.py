"""How a promotion is shown: a module for the document of each answer, with its plots and its form in the app."""
