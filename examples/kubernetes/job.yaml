# Twelve pods, six at a time. Each waits until drive_job.py is done with it.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: okami-
spec:
  completionMode: Indexed
  completions: 12
  parallelism: 6
  backoffLimit: 0
  # If the driver dies, the cluster ends the pods and removes the Job.
  activeDeadlineSeconds: 900
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      automountServiceAccountToken: false
      containers:
        - name: work
          image: busybox:stable
          command: [sh, -c, "until [ -e /tmp/done ]; do sleep 1; done"]
          volumeMounts: [{ name: work, mountPath: /work }]
          resources:
            requests: { cpu: 50m, memory: 32Mi }
            limits: { memory: 256Mi }
      volumes: [{ name: work, emptyDir: {} }]
