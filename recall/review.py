QUEUES = ()
