withr::local_options(selfselect.threads = 2, .local_envir = teardown_env())
