"""`support`: does the summary say only what its source says?"""
