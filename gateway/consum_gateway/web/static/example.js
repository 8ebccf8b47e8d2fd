// An invented story, and a summary of it with two faults.

export default {
  document: `Pellham's public libraries will stop charging fines for late books on 1 April, after a year-long trial at two branches brought back thousands of lapsed readers.

The city council approved the change on Monday by 31 votes to 8. It covers all twelve branches and the mobile library, and it cancels about 190,000 pounds of old debt.

During the trial, borrowing at the Weir Road and Oakhanger branches rose by 18 per cent. Some 2,600 people who had not used their cards for three years came back, and nearly half of them were children.

"A fine of two pounds was keeping whole families away," said Imogen Thackeray, the city's head of libraries. "We would rather have the reader than the money."

Books came back slightly later, by two days on average, but the share that was never returned did not change. Readers who keep an item for more than eight weeks will be unable to borrow again until they return or replace it.

Fines brought in 74,000 pounds last year, but collecting them cost about 41,000 pounds in staff time and postage. The council plans to cover the difference by hiring out meeting rooms in the evenings.

Not everyone is convinced. Councillor Rufus Adeyemi, who voted against the plan, said that waiting lists for popular titles had grown during the trial, and that the income from rooms was only a guess.

The library service will buy extra copies of the most requested books and report back to the council in October. Opening hours will stay the same.
`,
  summary: `Pellham's libraries will stop charging fines for late books on 1 April. Borrowing fell at the two branches in the trial. The council approved the change by 31 votes to 8. The mayor has promised to open a new branch next year.`,
};
