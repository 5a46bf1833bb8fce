"""How a party is shown: one module for the document of each answer, and the plots and forms."""
