"""What each fact does to the state. Play and recovery both come through here.

Applying decides nothing, never fails, and builds no message.
"""
