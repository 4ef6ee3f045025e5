# Objects that the webhooks accept. Each also stands for the template of its kind, in every served version that it fits.
kind: TalosConfig
spec: {generateType: worker}
