"""The queue that needs no server: threads in this process, each driving a sandbox."""
